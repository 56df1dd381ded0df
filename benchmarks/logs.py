"""A log in the manner of syslog, with its grammar and one regular expression for the same fields."""

import random
import re

GRAMMAR = r"""
Line -> Month ' ' Number ' ' Time ' ' Word ' ' Word '[' Number ']: ' Message
Message -> 'Accepted password for ' Word ' from ' Address ' port ' Number
    | 'Failed password for invalid user ' Word ' from ' Address ' port ' Number
    | 'Failed password for ' Word ' from ' Address ' port ' Number
    | 'Connection closed by ' Address
    | 'session opened for user ' Word ' by uid ' Number
    | 'session closed for user ' Word
    | 'reloaded ' Path ' in ' Number ' ms'
    | 'server is listening'
Month -> 'Jan' | 'Feb' | 'Mar' | 'Dec'
Time -> [0-9]{2} ':' [0-9]{2} ':' [0-9]{2}
Address -> Number '.' Number '.' Number '.' Number
Number -> [0-9]+
Word -> [a-z] [a-z0-9]*
Path -> ('/' [a-z.]+)+
"""
WORD, NUMBER, ADDRESS = "([a-z][a-z0-9]*)", "([0-9]+)", r"([0-9]+\.[0-9]+\.[0-9]+\.[0-9]+)"
PATTERN = re.compile(
    rf"(Jan|Feb|Mar|Dec) {NUMBER} ([0-9]{{2}}:[0-9]{{2}}:[0-9]{{2}}) {WORD} {WORD}\[{NUMBER}\]: (?:"
    rf"(Accepted password for|Failed password for invalid user|Failed password for) {WORD} from {ADDRESS} port {NUMBER}"
    rf"|Connection closed by {ADDRESS}|session opened for user {WORD} by uid {NUMBER}|session closed for user {WORD}"
    rf"|reloaded ((?:/[a-z.]+)+) in {NUMBER} ms|server is listening)"
)


def log_lines(count, seed=1):
    rng = random.Random(seed)

    def line():
        user, port = rng.choice(["root", "alice", "bob", "deploy", "git"]), rng.randrange(1024, 65536)
        address = f"10.{rng.randrange(256)}.{rng.randrange(256)}.{rng.randrange(256)}"
        messages = [
            f"Accepted password for {user} from {address} port {port}",
            f"Failed password for invalid user {user} from {address} port {port}",
            f"Failed password for {user} from {address} port {port}",
            f"Connection closed by {address}",
            f"session opened for user {user} by uid {rng.choice([0, 1000])}",
            f"session closed for user {user}",
            f"reloaded /etc/{rng.choice(['ssh/sshd.conf', 'hosts'])} in {rng.randrange(300)} ms",
            "server is listening",
        ]
        time = f"{rng.randrange(24):02}:{rng.randrange(60):02}:{rng.randrange(60):02}"
        head = f"Dec {rng.randint(1, 31)} {time} web{rng.randint(1, 9)} sshd[{rng.randrange(300, 32768)}]"
        return f"{head}: {rng.choices(messages, [20, 10, 25, 15, 12, 12, 5, 1])[0]}"

    return [line() for _ in range(count)]
