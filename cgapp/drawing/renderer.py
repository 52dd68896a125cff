"""The program that `pictures` starts: a line of JSON in, a line of JSON out, until its input ends."""

import json
import sys
from base64 import b64encode

import vl_convert

if __name__ == "__main__":
    for line in sys.stdin:
        request = json.loads(line)
        try:
            if "chart" in request:
                reply = {"picture": vl_convert.vegalite_to_svg(request["chart"], allowed_base_urls=[])}
            else:
                reply = {"picture": b64encode(vl_convert.svg_to_png(request["svg"], scale=request["scale"])).decode()}
        except ValueError as error:
            reply = {"error": str(error)}
        print(json.dumps(reply), flush=True)
