"""English words that name nothing."""

_COMMON = """
a about according additionally after all also although an and another any are as at based be because been before
between both but by can could currently did do does during each either even every finally first for from furthermore had
has have he her here him his how however i if in instead is it its like many may me meanwhile more moreover most much my
neither no nor not note of on once one only or other our overall per please s second see several she should since so
some source sources still such tell than that the their them then there therefore these they this those though through
thus to today under unlike until use using was we were what when where whereas whether which while who whom whose why
will with within without would yes yet you your
"""
COMMON_WORDS = frozenset(_COMMON.split())

_NUMBERS = "two three four five six seven eight nine ten eleven twelve"
NUMBER_WORDS = {word: str(number) for number, word in enumerate(_NUMBERS.split(), 2)}
