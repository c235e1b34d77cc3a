"""Sign-in as an operator sets it up: the YAML file, the variables, and the server's own scheduler."""

from tests.support.issuer import CLIENT_ID, CLIENT_SECRET, Issuer
from tests.support.services import eventually


def test_the_scheduler_renews_a_lapsed_role_with_no_login(install):
    with Issuer() as issuer:
        issuer.scopes.append("offline_access")
        issuer.people["ada"] = {"groups": ["security"]}
        install.config["sso"] = {"roles": {"security": "auditor"}, "renew": True}
        install.add("tavily")
        install.env |= {"BOWEN_OIDC_CLIENT_ID": CLIENT_ID, "BOWEN_OIDC_CLIENT_SECRET": CLIENT_SECRET}
        browser = install.serve(BOWEN_OIDC_ISSUER=issuer.url, scheduler=True).http
        browser.get(issuer.approve(browser.get("/sso/login/").headers["location"], "ada", groups=["security"]))

        install.sql("UPDATE bowen_balancer_renewal SET tried_at = '2020-01-01 00:00:00'")
        install.sql("UPDATE bowen_balancer_person SET roles_confirmed_at = '2020-01-01 00:00:00'")
        eventually(lambda: browser.get("/api/v1/searches").is_success, 120)

    assert issuer.calls.count("refresh") == 1
