from cryptography.fernet import Fernet


def test_seals_verify_after_erasure_rotation_and_a_restore_and_name_an_edit(install, tmp_path):
    install.add("tavily")
    server = install.serve()
    kept = server.search("tides").json()["id"]
    server.http.post("/api/v1/search", json={"query": "moon"}, headers={"x-bowen-user": "ada"})
    server.stop()
    copy = install.run("audit", "seal").stdout.split()[-1]
    install.run("erase", "--end-user", "ada", "--yes")

    old = install.env.get("BOWEN_ENCRYPTION_KEYS") or (install.home / "encryption_keys").read_text().strip()
    install.env["BOWEN_ENCRYPTION_KEYS"] = new = Fernet.generate_key().decode()
    install.run("rotate_keys", BOWEN_ENCRYPTION_KEYS=f"{new},{old}")
    restored = {}
    if not install.database_url:
        install.run("backup", str(tmp_path / "backup"))
        restored = {"BOWEN_HOME": str(tmp_path / "backup")}
    assert "Deleted with a receipt: 1." in install.run("audit", "verify", "--seal", copy, **restored).stdout

    install.sql("UPDATE bowen_balancer_searchlog SET query = 'something else'")
    done = install.run("audit", "verify", check=False)
    assert (done.returncode, done.stdout) == (1, f"Search {kept} was changed.\n")
