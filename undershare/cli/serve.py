"""Check posts as you type, keep your people and rules, and fill in a form, in the browser.

Programs can use the same service over HTTP. It listens on this machine only.

examples:
  undershare serve
  undershare serve --rules examples/benefits.yaml
  undershare serve --port 0 --no-browser
"""

import secrets
import webbrowser
from argparse import ArgumentParser, Namespace
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING

from undershare.cli.norms import add_repository_option
from undershare.cli.options import add_detector_options, load_detector, load_guidelines

if TYPE_CHECKING:
    from undershare.web.services import Services


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--port", type=int, default=8723, help="0 takes any free one (default: 8723)"
    )
    parser.add_argument("--no-browser", action="store_true", help="do not open the page")
    parser.add_argument("--rules", type=Path, metavar="FILE", help="a rule file to apply under")
    add_repository_option(parser)
    add_detector_options(parser)


def run(arguments: Namespace) -> None:
    from undershare.web.app import create_app, launch_path  # noqa: PLC0415
    from undershare.web.server import HOST, listen, server_for  # noqa: PLC0415

    with listen(arguments.port) as listener:
        port, token = listener.getsockname()[1], secrets.token_urlsafe()
        app = create_app(_load_services(arguments), token, port)
        print(f"http://{HOST}:{port}/?token={token}")
        print("Whoever has this link can use the service. Press Ctrl-C to stop it.", flush=True)
        if not arguments.no_browser:
            link = f"http://{HOST}:{port}{launch_path(app, token)}"
            Thread(target=webbrowser.open, args=[link], daemon=True).start()
        server_for(app).run([listener])


def _load_services(arguments: Namespace) -> "Services":
    from undershare import NormsService  # noqa: PLC0415
    from undershare.forms.rule_files import read_rules  # noqa: PLC0415
    from undershare.forms.service import FormService  # noqa: PLC0415
    from undershare.web.services import Services  # noqa: PLC0415

    forms = FormService(read_rules(arguments.rules)) if arguments.rules else None
    detector = load_detector(arguments)
    guidelines = load_guidelines(arguments, detector.taxonomy.labels)
    norms = NormsService(arguments.repository, lambda: detector)
    if norms.exists:
        norms.norms()  # A damaged file is reported now.
    detector.explain(["This first post loads the encoder."])
    return Services(detector, guidelines, norms, forms)
