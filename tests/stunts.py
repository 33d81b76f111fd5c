"""Tasks that behave as a decoder may. Workers import this module, so it stays light."""

import os
import signal
import time
from dataclasses import dataclass


@dataclass
class Stunt:
    act: str = "answer"
    value: object = None
    files: tuple = ()

    def fetch(self):
        pass

    def run(self):
        if self.act == "crash" or (self.act == "crash once" and not self.value.exists()):
            if self.value:
                self.value.touch()
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
        if self.act == "hang":
            time.sleep(3600)
        if self.act == "spin":
            self.value.write_text(str(os.getpid()))
            sum(range(10**15))  # Without letting go of the GIL.
        if self.act == "dawdle":
            time.sleep(0.2)
        if self.act == "tell process":
            return os.getpid()
        if self.act == "chatter":
            os.write(1, b"a warning from C")
            os.write(2, b"a warning from C")
        if self.act == "raise":
            raise self.value
        return self.value
