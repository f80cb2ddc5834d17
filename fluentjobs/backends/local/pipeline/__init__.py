"""Pipelines on this machine: a detached scheduler that submits each step as a local run."""
