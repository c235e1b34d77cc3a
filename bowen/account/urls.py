from django.urls import path, re_path

from bowen.account import consent, own_page, sso

urlpatterns = [
    path("account/", own_page.account, name="account"),
    path("account/tokens/", own_page.new_token, name="account_token"),
    path("account/connections/<int:pk>/revoke/", own_page.revoke, name="account_revoke"),
    path("account/logout/", own_page.log_out, name="account_logout"),
    path("sso/login/", sso.begin, name="sso_login"),
    path("sso/callback/", sso.finish, name="sso_callback"),
    re_path(r"^oauth/authorize/?$", consent.authorize),
]
