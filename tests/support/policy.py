"""Made-up secrets, put together here so that no file holds one that a scanner would report."""

import random
import string

from balancer.models import Client, ClientPolicy, PolicySettings
from balancer.policy.request_texts import PolicyHit


def made_up(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


AWS = "AKIA" + made_up(16, string.ascii_uppercase + "234567")
GITHUB = "ghp_" + made_up(36)
OPENAI = "sk-proj-" + made_up(48) + "_" + made_up(20) + "-" + made_up(9)
CARD = "4242 4242 4242 4242"


async def set_policy(world, client=None, **fields):
    """Changes the install's policy, or that of the client with this name."""
    if client:
        row = ClientPolicy.objects.get_or_create(client=Client.objects.get_or_create(name=client)[0])[0]
    else:
        row = PolicySettings.load()
    await world.change(row, **fields)


def hits(row):
    return [tuple(PolicyHit(**each)) for each in row.options.get("policy", ())]
