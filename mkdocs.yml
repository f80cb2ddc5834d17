site_name: fluentjobs
theme:
  name: material
  font: false
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            show_source: false
            show_root_heading: true
            filters: ["!^_"]
markdown_extensions:
  - pymdownx.superfences
  - tables
nav:
  - index.md
  - stages.md
  - job.md
  - runs.md
  - sweeps.md
  - pipelines.md
  - Backends:
      - backends/index.md
      - backends/local.md
      - backends/clouds.md
      - backends/azureml.md
      - backends/vertex.md
      - backends/dataproc.md
      - backends/kubernetes.md
      - backends/argo.md
      - backends/slurm.md
      - backends/batchai.md
      - backends/mlengine.md
  - examples.md
  - api.md
  - development.md
