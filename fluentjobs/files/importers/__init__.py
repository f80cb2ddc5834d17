"""Readers of other tools' job files. Each checks a file's shape, then builds the job."""
