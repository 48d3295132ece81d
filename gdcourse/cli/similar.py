import json

import click

from ._django import start_django
from ._lookup import section_named


@click.command()
@click.argument("section")
@click.argument("exercise")
@click.option("--json", "as_json", is_flag=True, help="Print each pair as a line of JSON.")
def command(section: str, exercise: str, as_json: bool) -> None:
    """List the students whose code for an exercise is most alike. That is a reason to look, never a verdict."""
    start_django()

    from classroom.catalog import assignments_of
    from classroom.refusals import Refused
    from gdcourse.similar.finding import find_pairs

    assignments = assignments_of(section_named(section), with_unpublished=True)
    exercises = {each.name: each for each in assignments if each.kind == each.Kind.EXERCISE}
    if exercise not in exercises:
        raise click.ClickException(f"{section} has no exercise {exercise!r}. Its exercises: {', '.join(exercises)}.")
    try:
        pairs, students, compared = find_pairs(exercises[exercise])
    except Refused as refusal:
        raise click.ClickException(str(refusal)) from refusal
    for pair in pairs:
        both = [students[each.student] for each in (pair.one, pair.other)]
        # Somebody who came through a platform may have no address.
        addresses = [each.user.email or each.login or str(each) for each in both]
        click.echo(
            json.dumps({"students": addresses, "score": pair.score})
            if as_json
            else f"{pair.score:.2f}  {'  '.join(addresses)}"
        )
    if not as_json:
        summary = "A pair is a reason to look, never a verdict." if pairs else "No two are unusually alike."
        click.echo(f"Students compared: {compared}. {summary}")
