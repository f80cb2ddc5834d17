"""`fluentjobs cloud-ml-train`, a step of a Kubeflow pipeline."""
