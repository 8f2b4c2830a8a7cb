"""Prints the parse error of each file in a list. It runs none of them."""

import json
import sys
import warnings

warnings.simplefilter("ignore")
with open(sys.argv[1], encoding="utf-8") as listing:
    names = json.load(listing)
for name in names:
    with open(name, "rb") as file:
        source = file.read()
    try:
        compile(source, name, "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        try:
            # Only in text are the parser's columns sure to count characters.
            compile(source.decode("utf-8-sig"), "<source>", "exec", dont_inherit=True)
            fault: Exception = error
        except UnicodeDecodeError:
            fault = error
        except (SyntaxError, ValueError) as again:
            fault = again
        span = [getattr(fault, key, None) or 0 for key in ("lineno", "offset", "end_lineno", "end_offset")]
        print(json.dumps({"file": name, "message": getattr(fault, "msg", str(fault)), "span": span}))
