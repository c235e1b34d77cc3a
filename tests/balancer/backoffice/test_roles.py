from django.contrib.auth.models import Group, Permission, User

from balancer.backoffice import roles
from balancer.models import AuditSettings, Client


def member(role):
    user = User.objects.create(username=role, is_staff=True)
    user.groups.add(Group.objects.get(name=role))
    return user


def test_migrating_makes_each_role_with_all_its_permissions(db):
    assert {role: member(role).get_all_permissions() for role in roles.ROLES} == roles.ROLES


def test_only_auditors_read_queries_and_they_change_nothing(db):
    assert [role for role in roles.ROLES if roles.may_read_queries(member(role))] == ["auditor"]
    assert all(".view_" in permission for permission in roles.ROLES["auditor"] | roles.ROLES["viewer"])


def test_an_operator_has_no_way_to_more_access(db):
    operator = member("operator")
    assert not operator.has_module_perms("auth")
    assert not roles.may(operator, "change", AuditSettings)
    assert not roles.may_touch_client(operator, Client(is_admin=True))
    assert roles.locked_fields(operator, Client) == {"is_admin"}


def test_what_a_superuser_has_added_to_a_role_survives_a_migration(db):
    Group.objects.get(name="viewer").permissions.add(Permission.objects.get(codename="use_playground"))
    roles.create_roles()
    assert member("viewer").has_perm(roles.USE_PLAYGROUND)
