"""Model-written readings, each with four kinds of rewording and an answer in its own words."""

from typing import NamedTuple


class Example(NamedTuple):
    reading: str
    rewordings: dict[str, str]
    own_words: str


BEES = Example(
    reading=(
        "Honeybees have been kept for at least four thousand years. Most of the world's colonies "
        "now live in wooden hives that can be moved by lorry. Over the past two decades, "
        "beekeepers across Europe have reported unusually heavy losses during the winter months. "
        "Researchers attribute the decline to a combination of parasitic mites, agricultural "
        "pesticides and the disappearance of wildflower meadows. Because a third of our food "
        "crops depend on insect pollination, the economic consequences could be severe. Some "
        "governments have responded by paying farmers to leave the edges of their fields uncut. "
        "It is too early to say whether the scheme has worked."
    ),
    rewordings={
        "reordered": (
            "During winter months, very heavy losses was reported by the beekeepers in Europe for "
            "two decades. Pesticides of agriculture, parasitic mites and wildflower meadows "
            "disappearing is the reason of decline, researchers say. The consequence for economy "
            "can be severe, because insect pollination is needed by a third of food crops."
        ),
        "synonyms": (
            "Over the last twenty years, apiarists throughout Europe have noted abnormally large "
            "deaths in the cold season. Scientists ascribe the drop to a mixture of harmful "
            "parasites, farming chemicals and the loss of flowering grassland. Since one in three "
            "of our edible plants rely on bugs to pollinate them, the financial effects might be "
            "serious."
        ),
        "back-translated": (
            "In the last twenty years, bee farmers all over Europe have announced extraordinarily "
            "high losses in winter. The investigators explain this reduction by the joint action "
            "of parasite ticks, pesticides for agriculture and the vanishing of fields with wild "
            "flowers. As one third of food plants is dependent on the pollination by insects, the "
            "results for the economy may be grave."
        ),
        "chatbot": (
            "European beekeepers have witnessed an alarming rise in winter colony deaths in recent "
            "decades. According to experts, this troubling trend stems from several interconnected "
            "factors, including mite infestations, pesticide use in farming, and vanishing "
            "wildflower habitats. The financial fallout may prove substantial, given that "
            "pollinating insects sustain roughly one-third of the crops we eat."
        ),
    },
    own_words=(
        "My uncle keeps honeybees, and last winter he lost two of his five colonies. He blames "
        "the farmer next door, who sprays pesticides in spring. I think that governments should "
        "help beekeepers more, because we all need food and nobody can do pollination by hand. "
        "Everyone with a garden could also plant some wildflowers."
    ),
)

SLEEP = Example(
    reading=(
        "Sleep is not a single state but a cycle of several stages. During adolescence the body's "
        "internal clock shifts by about two hours, so that teenagers find it difficult to fall "
        "asleep before eleven at night. Schools that begin lessons early therefore force their "
        "pupils to accumulate a chronic shortage of rest, which impairs memory and increases the "
        "risk of depression. When one district postponed its first bell by fifty minutes, "
        "attendance improved and traffic accidents among young drivers fell sharply. Opponents "
        "point to the cost of new bus timetables."
    ),
    rewordings={
        "reordered": (
            "Teenagers is difficult to fall asleep before eleven. It is because in adolescence, "
            "internal clock of body shift two hours. Memory is impaired and depression risk is "
            "increased by chronic shortage of rest, and pupils accumulate this when schools begin "
            "early the lessons."
        ),
        "synonyms": (
            "In puberty the body's inner timer moves by roughly two hours, so that youngsters find "
            "it hard to drop off prior to 11 pm. Colleges that start classes early thus compel "
            "their students to build up a lasting lack of sleep, which damages recall and raises "
            "the danger of low mood."
        ),
        "back-translated": (
            "In the period of youth, the biological watch of the organism is displaced by around "
            "two hours, and for this reason young people can hardly sleep before 23 o'clock. The "
            "schools where teaching starts early thus oblige the students to collect a permanent "
            "deficit of rest, which harms the memory and makes depression more probable."
        ),
        "chatbot": (
            "Adolescents experience a natural two-hour delay in their circadian rhythm, making it "
            "challenging for them to drift off before 11 p.m. As a result, early school start "
            "times leave students persistently sleep-deprived, undermining their memory while "
            "heightening their vulnerability to depression. Notably, a district that pushed its "
            "start back by fifty minutes saw better attendance and far fewer teen car crashes."
        ),
    },
    own_words=(
        "I am a teenager and I never get enough sleep. My school begins at half past seven, so I "
        "take the bus in the dark. In the first lesson half of the pupils are not really awake, "
        "and I cannot remember what the teacher said. If we started later I would be happier, "
        "although my football training would end at night."
    ),
)

EXAMPLES = {"bees": BEES, "sleep": SLEEP}
