FROM python:3.11-slim-bookworm

# Pictures are rendered on the server, which needs fonts of its own.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends fonts-liberation fonts-wqy-microhei \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /src
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt
COPY pyproject.toml README.md app.py ./
COPY .streamlit .streamlit
COPY pages pages
COPY cgapp cgapp
RUN pip install --no-cache-dir --no-deps . && useradd --create-home --uid 1000 cgapp

USER 1000
WORKDIR /home/cgapp
# Kernels compiled for the processor that builds the image would be compiled again on any other.
ENV NUMBA_CACHE_DIR=/home/cgapp/kernels NUMBA_CPU_NAME=generic
ENV CGAPP_STORE=/home/cgapp/analyses
RUN cgapp compile && mkdir --mode=700 analyses

EXPOSE 8501
HEALTHCHECK --interval=30s --timeout=5s --start-period=15s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8501/_stcore/health', timeout=4)"]
ENTRYPOINT ["cgapp"]
CMD ["--host", "0.0.0.0", "--port", "8501", "--no-browser"]
