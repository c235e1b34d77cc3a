"""The scenes of mode `smart`."""

from typing import Any

from django import forms
from django.contrib import admin
from django.utils.text import Truncator
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from balancer.models import Client, Scene
from bowen.console.admins.base import ConsoleAdmin, listed
from bowen.console.widgets import OrderedPicker


class SceneForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        help_texts = {
            "providers": _("Tick them and put them in order. The first two that are set up are called at once.")
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if field := self.fields.get("providers"):
            offered = Scene.offered_providers().items()
            notes = {name: "" if set_up else gettext("not set up") for name, set_up in offered}
            private = notes.keys() & Scene.private_providers()
            field.widget = OrderedPicker(notes | dict.fromkeys(private, gettext("private, so no scene uses it")))


class SceneAdmin(ConsoleAdmin):
    intro = _("Mode smart picks a scene by the words of a query, and calls that scene's first two providers at once.")
    form = SceneForm
    list_display = ("name", "providers", "some_keywords", "include_answer")

    @admin.display(description=_("keywords"))
    def some_keywords(self, scene: Scene) -> str:
        return Truncator(scene.keywords).chars(60)

    def consequences_of_change(self, stored: Scene, edited: Scene) -> list[str]:
        return self.consequences_of_deleting([stored]) if edited.name != stored.name else []

    def consequences_of_deleting(self, rows: list[Scene]) -> list[str]:
        names, consequences = {scene.name.lower() for scene in rows}, []
        if "auto" in names:
            consequences.append(
                gettext(
                    "Mode smart uses the scene auto whenever no other fits. Without it, it tries providers one by one."
                )
            )
        asking = [each for each in Client.objects.all() if str(each.defaults.get("scene")).lower() in names - {"auto"}]
        if asking:
            warning = gettext(
                "Clients whose smart searches will fail, as they ask for it by default: %(count)d (%(names)s)."
            )
            consequences.append(warning % {"count": len(asking), "names": listed(asking)})
        return consequences
