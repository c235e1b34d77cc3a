from django.urls import path

from bowen.console.site import site

urlpatterns = [path("admin/", site.urls)]
