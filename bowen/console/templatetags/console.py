from django import template

from bowen.console import display

register = template.Library()

for _filter in (
    display.count,
    display.duration,
    display.moment,
    display.money,
    display.outcome,
    display.percent,
    display.web_link,
):
    register.filter(_filter)
