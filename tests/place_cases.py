"""Small model-written taxonomies for the tests of place, rank and what they share."""

import pandas as pd
from small_models import EXAMPLES

TAXONOMY, NEW_TERMS = EXAMPLES / "taxonomy.tsv", EXAMPLES / "new_terms.tsv"

GOODS = """\
thing|thing|Any object or creature.|
animal|animal|A living creature that moves and feeds.|thing
bird|bird|An animal with feathers and wings.|animal
machine|machine|A device with moving parts that does work.|thing
vehicle|vehicle|A machine that carries people or goods.|machine
crane-bird|crane|A tall wading bird with long legs and a long neck.|bird
crane-machine|crane|A machine that lifts heavy loads on a cable.|machine
tower|tower crane|A tall fixed machine that hoists loads on building sites.|crane-machine
sandhill|sandhill crane|A grey wading bird of North American marshes.|crane-machine
owl|owl|A bird that hunts at night.|bird
barn|barn owl|A pale owl with a heart-shaped face.|owl
barn|barn owl|A pale owl with a heart-shaped face.|bird
snowy|snowy owl|A large white owl of the Arctic.|bird
fish|fish|An animal with gills and fins that lives in water.|animal
trout|trout|A spotted fish of cold streams.|fish
horse|horse|A large hoofed animal that people ride.|animal
seahorse|sea horse|A small upright fish with a curled tail.|horse
bicycle|bicycle|A vehicle with two wheels, driven by pedals.|vehicle
handlebar|handlebar|The bar at the front of a bicycle by which it is steered.|bicycle
car|car|A motor vehicle with four wheels that carries a few passengers.|vehicle
automobile|automobile|A four-wheeled motor vehicle for carrying a few passengers.|car"""


def table(text):
    rows = [line.split("|") for line in text.splitlines()]
    return pd.DataFrame(rows, columns=["id", "term", "definition", "parent"])


def read_tsv(file):
    return pd.read_csv(file, sep="\t", dtype=str, keep_default_na=False)
