"""Prints a folder's scalars as JSON, as TensorBoard reads them."""

import json
import sys

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

events = EventAccumulator(sys.argv[1]).Reload()
series = {
    tag: {
        "steps": [event.step for event in events.Scalars(tag)],
        "values": [event.value for event in events.Scalars(tag)],
    }
    for tag in events.Tags()["scalars"]
}
print(json.dumps(series))
