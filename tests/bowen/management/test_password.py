from axes.models import AccessAttempt
from django.contrib.auth.models import User

PASSWORD = " a long pass phrase "


def test_on_a_new_install_it_makes_the_first_admin(bowen):
    assert PASSWORD not in bowen("password", stdin=f"{PASSWORD}\r\n")
    admin = User.objects.get(username="admin", is_superuser=True, is_staff=True)
    assert admin.check_password(PASSWORD)


def test_it_ends_a_lock_out_and_grants_nothing(bowen):
    User.objects.create_user("ada", is_staff=True)
    AccessAttempt.objects.create(username="ada", ip_address="127.0.0.1", failures_since_start=5)
    bowen("password", "ada", stdin=PASSWORD)
    assert User.objects.get(is_superuser=False).check_password(PASSWORD)
    assert not AccessAttempt.objects.exists()


def test_a_weak_or_missing_password_or_an_unknown_user_changes_nothing(bowen):
    User.objects.create_user("ada", password=PASSWORD, is_staff=True)
    assert "too short" in bowen("password", "ada", stdin="abc")
    assert "No password was given" in bowen("password", "ada")
    assert "there are: ada" in bowen("password", stdin="another pass phrase")
    assert User.objects.get().check_password(PASSWORD)
