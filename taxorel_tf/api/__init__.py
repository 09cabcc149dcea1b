"""The jobs of the `taxorel` command, on files, DataFrames and lists."""
