"""Asks a Session as the page does."""

import json

from qldsl.playground.session import Session
from tests.support import WORLDS

LOOKS = {"shows_q": False, "shows_r": False}


class Refused(Exception):
    pass


def page(text, name="mine.world", files=None):
    return {"name": name, "text": text, "files": files or {}}


def example(name):
    return page((WORLDS / f"{name}.world").read_text("utf-8"), f"{name}.world")


class Asker:
    def __init__(self, **keywords):
        self.session = Session(**keywords)

    def __call__(self, kind, **arguments):
        answer = json.loads(self.session.answer(json.dumps([kind, arguments])))
        if "refusal" in answer:
            raise Refused(answer["refusal"])
        return answer["value"]

    def open(self, page):
        return self("check", page=page, is_new=True)

    def show(self, pick=None, **keywords):
        return self("show", pick=pick, looks=LOOKS, **keywords)

    def finish(self, **aim):
        while not (frame := self("play", **aim))["arrived"]:
            aim |= {"steps": frame["left"]}
        return frame


def learning(name, method=None, **settings):
    asker = Asker()
    asker.open(example(name))
    asker.show({"method": method, "settings": {key: str(value) for key, value in settings.items()}})
    return asker
