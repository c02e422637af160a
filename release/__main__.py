"""usage: python -m release deb | image BOARD"""

import sys

from edge.errors import InputError
from release import deb, image

try:
    match sys.argv[1:]:
        case ["deb"]:
            print(deb.build())
        case ["image", *board]:
            print(image.build(" ".join(board)))
        case _:
            raise InputError(__doc__)
except InputError as error:
    print(error, file=sys.stderr)
    sys.exit(2)
