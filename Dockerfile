FROM python:3.13-slim

RUN apt-get update && apt-get install --yes --no-install-recommends libseccomp2 && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 gdcourse && install -d -o gdcourse -m 700 /backups /data

COPY . /tmp/source
RUN pip install --no-cache-dir --constraint /tmp/source/constraints.txt /tmp/source && rm -rf /tmp/source

USER 1000
WORKDIR /home/gdcourse
ENV GDCOURSE_DATA_DIR=/data PYTHONUNBUFFERED=1
EXPOSE 8000
CMD ["gdcourse", "serve", "--host", "0.0.0.0"]
