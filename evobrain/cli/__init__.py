"""The command line: parsing and printing only. Heavy libraries load inside the commands."""
