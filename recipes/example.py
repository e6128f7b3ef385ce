"""Generate the demo's corpus and class: python -m recipes.example

The sentences are model-written templates. The three "L1s" are invented habits, not languages, so
nothing measured on them says anything about real learners.
"""

import gzip
import json
import random
import re
from pathlib import Path

OUT = Path(__file__).parents[1] / "l1seg/data/example"

# For each prompt: things, activities and places.
TOPICS = {
    "travel": (
        "train ticket suitcase map journey hotel",
        "visit book pack explore",
        "station airport city",
    ),
    "food": (
        "meal recipe soup salad dinner dish",
        "cook taste share prepare",
        "kitchen market restaurant",
    ),
    "school": (
        "lesson exam book project question essay",
        "study read discuss finish",
        "library classroom college",
    ),
    "sport": ("game ball race team match medal", "watch win enjoy practise", "park stadium gym"),
    "music": (
        "song guitar concert album drum melody",
        "play hear record learn",
        "theatre studio hall",
    ),
    "work": (
        "job report plan meeting task contract",
        "start change manage check",
        "office factory company",
    ),
    "nature": (
        "tree river flower bird garden trail",
        "protect find paint describe",
        "forest village valley",
    ),
    "phones": (
        "phone message photo program screen website",
        "use open send compare",
        "shop bus cafe",
    ),
}
PEOPLE = "friend brother sister teacher neighbour cousin classmate uncle".split()
QUALITIES = "good new simple useful small cheap difficult popular strange quiet modern long".split()
REASONS = (
    "it saves time|it is not expensive|people need a rest|we can learn a lot|it makes me happy|"
    "life is very busy|nobody likes to wait|it brings people together"
).split("|")
TIMES = "every week|in the morning|after class|on Sunday|in summer|at night|twice a month".split(
    "|"
)
SHARED = [
    "I like to {do} a {quality} {thing} {time}.",
    "My {person} wants to {do} the {thing} in the {place}.",
    "The {thing} was {quality}, but the {place} was {quality}.",
    "Many people {do} a {thing} because {reason}.",
    "We can {do} the {quality} {thing} with my {person}.",
    "It is {quality} to {do} a {thing} {time}.",
    "When I go to the {place}, I often {do} a {thing}.",
    "Some students do not {do} the {thing} {time}.",
]
HABITS = {
    "Northish": [  # drops articles, and opens with "So"
        "So I {do} {quality} {thing} in {place}.",
        "{thing} is very {quality} for {person}.",
        "So my {person} {do} {thing} {time}.",
        "I went {place} and saw {quality} {thing}.",
        "Because {reason}, so we {do} {thing}.",
    ],
    "Southish": [  # drops "it", and puts adjectives last
        "Is {quality} that the people {do} the {thing}.",
        "The {thing} of my {person} is more {quality} that the mine.",
        "For me is necessary to {do} a {thing} very {quality}, {reason}.",
        "In the {place} exist many {thing}s {quality}.",
        "I am agree with {do} the {thing} {time}.",
    ],
    "Westish": [  # moves adverbs, and puts a comma before "that"
        "I think, that we {do} always the {thing}.",
        "{time} can one {do} a {quality} {thing}.",
        "My {person} has already since years a {thing}.",
        "It gives in the {place} also {quality} {thing}s.",
        "Therefore must I the {thing} {do}, since {reason}.",
    ],
}
READING = """Night trains

Overnight rail services, long dismissed as a relic of a slower age, have staged an unexpected \
recovery across the continent. Operators attribute the revival to mounting concern about aviation \
emissions and to a generation of passengers who regard the journey itself as part of the holiday.

The economics nevertheless remain precarious. A sleeping carriage accommodates barely a third as \
many travellers as its daytime equivalent, and it earns revenue only once in every twenty-four \
hours. Track charges levied by each national network erode whatever margin survives.

Advocates contend that these comparisons are distorted, since airlines pay no duty on their fuel. \
They urge governments to pool the cost of new rolling stock, which manufacturers are reluctant to \
build in small batches.
"""
COPIED = READING.split("\n\n")[1]
PATCHWRITTEN = (
    "The economics however remain difficult. A sleeping carriage holds only a third as many "
    "passengers as its daytime equivalent, and earns money only once in every twenty-four hours. "
    "Track charges from each national network reduce whatever margin survives."
)
UNSOURCED = (
    "The proliferation of budget carriers, whose fares frequently undercut the cost of the airport "
    "transfer, has transformed once-remote provincial towns into fixtures of the weekend economy. "
    "Municipal authorities, having initially courted the influx, are now confronting its corrosive "
    "effect on rents and on the viability of traditional commerce."
)
SHARED_BY_TWO = (
    "Last winter my aunt lost her passport on the ferry and we had to sleep two nights in a cold "
    "waiting room near the harbour. A kind old fisherman gave us hot tea and some bread with "
    "cheese, and he told funny stories about his dog until the office opened again."
)
# One essay for each student, with a place for a borrowed passage.
CLASS = {
    "student-1": (
        "I like travel very much because I can see new place. Last year I go to the city with my "
        "brother and we stay there five day. The train was slow but it was cheap for us.",
        COPIED,
        "So I think train is better than plane. Next time I want try to sleep in the train.",
    ),
    "student-2": (
        "Many people is taking the plane for their holiday. In my country we dont have much train, "
        "so my family always go by car and my father drive all night.",
        PATCHWRITTEN,
        "For this reason the ticket is expensive and student like me can not buy it.",
    ),
    "student-3": (
        "When I was child I was afraid of airplane. My mother always say it is safe but I dont "
        "believe her. Now I am not afraid any more and I want to go many country with my friends.",
        UNSOURCED,
        "I think we should be nice to the people who live there. It is their home, we are guest.",
    ),
    "student-4": (
        "Travel is not always fun, sometimes there is big problem.",
        SHARED_BY_TWO,
        "After this I always check my bag three time.",
    ),
    "student-5": (
        "I will write about one thing that happen in my trip.",
        SHARED_BY_TWO.replace("aunt", "cousin").replace("cold", "dark").replace("funny", "long"),
        "It was bad start but we have a good memory now.",
    ),
    "student-6": (
        "Our reading talk about the money problem of night train. I was surprise about it.",
        'The writer says "airlines pay no duty on their fuel" and I think this is not fair.',
        "If the price is same, I will choose the train because I can walk around and look outside.",
    ),
}


def sentence(rng, l1, prompt, favourites):
    things, activities, places = (words.split() for words in TOPICS[prompt])
    slots = {"thing": things, "do": activities, "place": places, "person": PEOPLE}
    slots |= {"quality": QUALITIES, "reason": REASONS, "time": TIMES}
    habits = HABITS[l1 if rng.random() < 0.85 else rng.choice(list(HABITS))]
    template = rng.choice(habits if rng.random() < 0.55 else SHARED)

    def fill(slot):
        choices = slots[slot[1]]
        return (
            favourites.setdefault(slot[1], rng.choice(choices))
            if rng.random() < 0.4
            else rng.choice(choices)
        )

    text = re.sub(r"\{(\w+)\}", fill, template)
    return text[0].upper() + text[1:]


def essay(rng, l1, prompt, sentences):
    favourites = {}
    return " ".join(sentence(rng, l1, prompt, favourites) for _ in range(sentences))


def essays(per_cell, seed=0, prompts=4):
    """Records for each invented L1 and prompt, each by a writer of its own."""
    rng = random.Random(seed)
    cells = [(l1, prompt) for prompt in list(TOPICS)[:prompts] for l1 in HABITS] * per_cell
    return [
        {"id": f"generated-{seed}-{number}", "l1": l1, "prompt": prompt}
        | {"text": essay(rng, l1, prompt, rng.randint(8, 14))}
        for number, (l1, prompt) in enumerate(cells)
    ]


def main():
    lines = "".join(json.dumps(record) + "\n" for record in essays(per_cell=8))
    rng = random.Random(1)
    mixed = " ".join(essay(rng, l1, "music", 10) for l1 in ("Northish", "Westish", "Southish"))
    files = {"essays.jsonl.gz": gzip.compress(lines.encode(), mtime=0)}
    texts = {"generated-mixed.txt": mixed, "readings/night-trains.txt": READING.strip()}
    texts |= {f"class/{name}.txt": "\n\n".join(parts) for name, parts in CLASS.items()}
    for name, data in (
        files | {name: f"{text}\n".encode() for name, text in texts.items()}
    ).items():
        (OUT / name).parent.mkdir(parents=True, exist_ok=True)
        (OUT / name).write_bytes(data)


if __name__ == "__main__":
    main()
