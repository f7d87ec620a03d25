"""The local web page: a small server, and the same library calls as the command line."""
