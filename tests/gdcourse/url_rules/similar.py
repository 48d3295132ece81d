from tests.gdcourse.school import STAFF
from tests.gdcourse.url_rules.rule import S, get

# The first to open it stores the fingerprints that are missing.
RULES = [get(f"{S}/similar/{{exercise}}/?page=1", STAFF, saves=None)]
