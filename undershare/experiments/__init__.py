"""The named runs of `conf/experiment`: each writes a table and perhaps a plot."""
