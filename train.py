"""The same as `dravidian-sarcasm train`."""

import sys

from dravidian_sarcasm.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
