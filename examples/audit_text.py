"""Find support tickets filed under the wrong team, from their text, and write a page to hand over."""

import numpy as np
import pandas as pd

import rockelm
from rockelm.noise import flip_labels

PROBLEMS = {
    "billing": ["I was charged twice for", "the invoice is wrong for", "I still have no refund for"],
    "delivery": ["the courier has lost", "tracking shows no sign of", "a neighbour was handed"],
    "repairs": ["smoke is coming out of", "a part has snapped off", "I cannot switch on"],
}
OPENINGS = ["Hello,", "Good morning,", "Sorry to write again, but", "Please help:", "As I said by phone,"]
GOODS = ["my kettle", "the desk lamp", "our new printer", "the blue toaster", "my headphones", "the heater"]
ENDINGS = ["Thank you.", "What can I do?", "Please call me back.", "This is urgent.", ""]

rng = np.random.default_rng(0)
teams = rng.choice(list(PROBLEMS), 600)
messages = [
    f"{rng.choice(OPENINGS)} {rng.choice(PROBLEMS[team])} {rng.choice(GOODS)}. {rng.choice(ENDINGS)}"
    for team in teams
]
names = [f"T-{1000 + number}" for number in range(600)]
tickets = pd.DataFrame({"message": messages, "channel": rng.choice(["email", "chat"], 600)}, index=names)
_, filed = flip_labels(tickets, teams, 0.08, random_state=0)

model = rockelm.RobustELMClassifier(random_state=0).fit(tickets, filed)
review = rockelm.review(model, tickets)
review.to_html("tickets.html")
print(review)
print(review.to_frame()[["given", "suggested", "verdict", "message"]].head().to_string())
