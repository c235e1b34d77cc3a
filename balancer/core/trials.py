"""The doors through which operators try things out.

Such a call is audited and its cost is counted. It is no part of the service's figures or alarms, since operators call
failing providers on purpose.
"""

PLAYGROUND = "playground"
COMPARE = "compare"
TRY = "try"  # a provider's settings, before they are saved
KEY_TEST = "key_test"
DOCTOR = "doctor"
TRIAL_DOORS = frozenset({PLAYGROUND, COMPARE, TRY, KEY_TEST, DOCTOR})
