"""Invented running text for small print."""

from .chance import Rng, pick

SUBJECTS = (
    "Visitors", "All members of staff", "New students", "Team leaders", "Volunteers", "Guests of the library",
    "Workshop users", "Cyclists", "Evening classes", "Families with children", "Ticket holders",
)  # fmt: skip
ACTIONS = (
    "are asked to sign in at the front desk", "may borrow equipment for up to {} days",
    "should return their keys to room {}", "can book a table in the east wing", "will meet in the courtyard",
    "must report any damage on form {}", "are welcome to bring a friend", "can collect a map from locker {}",
    "pay half price for the first {} visits", "should keep the corridors clear", "may use the roof garden",
)  # fmt: skip
TIMES = (
    "before noon on Friday", "during the summer break", "from Monday to Thursday", "until further notice",
    "whenever the hall is open", "after the morning session", "at the end of each month",
    "on public holidays",
)  # fmt: skip
QUANTITIES = ("The mean error", "Peak flow", "Signal strength", "The yield", "Settling time", "Surface wear")
TRENDS = ("fell by", "rose by", "varied within", "stayed under", "differed by", "recovered to")
CONDITIONS = (
    "after a second calibration", "in the coldest trial", "once the filter was replaced", "across all sites",
    "when the load was doubled", "against the control group", "over the first ten weeks",
)  # fmt: skip
STEMS = (
    "Alder",
    "Brook",
    "Cinder",
    "Dun",
    "Elm",
    "Fern",
    "Gull",
    "Heron",
    "Ivy",
    "Kiln",
    "Lark",
    "Moss",
    "Otter",
)
ENDINGS = ("wick", "mere", " Cross", "holt", " Quay", "combe", " Park", "stead", " Vale", "gate")
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
DAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


def notice(rng: Rng, sentences: int) -> str:
    return " ".join(
        f"{pick(rng, SUBJECTS)} {pick(rng, ACTIONS).format(rng.integers(2, 40))} {pick(rng, TIMES)}."
        for _ in range(sentences)
    )


def findings(rng: Rng, sentences: int) -> str:
    return " ".join(
        f"{pick(rng, QUANTITIES)} {pick(rng, TRENDS)} {rng.uniform(1, 60):.1f}% {pick(rng, CONDITIONS)}."
        for _ in range(sentences)
    )


def place(rng: Rng) -> str:
    return pick(rng, STEMS) + pick(rng, ENDINGS)


def date(rng: Rng) -> str:
    return f"{pick(rng, DAYS)} {rng.integers(1, 29)} {pick(rng, MONTHS)}"
