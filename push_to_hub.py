"""The same as `dravidian-sarcasm push`."""

import sys

from dravidian_sarcasm.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["push", *sys.argv[1:]]))
