"""Files in and out: our own format, other tools' job files, and targets."""
