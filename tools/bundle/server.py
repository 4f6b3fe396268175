"""The bundle's entry point."""

import os
import sys

from findout.cli.main import main

if __name__ == "__main__":
    workspace = os.environ.pop("FINDOUT_BUNDLE_WORKSPACE", "")
    os.chdir(os.path.expanduser("~"))  # so that no relative path leads into the bundle
    sys.argv[1:] = [*(["-C", workspace] if workspace else []), "mcp"]
    main()
