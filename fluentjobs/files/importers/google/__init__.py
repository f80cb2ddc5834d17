"""ML Engine, Vertex AI and Dataproc."""
