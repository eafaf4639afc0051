"""Runs the `skerry` command as `python -m skerry`."""

from skerry.cli.main import main

main()
