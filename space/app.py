"""The Space's entry point. The same as `dravidian-sarcasm-demo`."""

import sys

from dravidian_sarcasm_demo.main import main

if __name__ == "__main__":
    sys.exit(main())
