"""A git repository in a temporary folder."""

import subprocess


class Repository:
    def __init__(self, path):
        self.path = path
        self.git("init", "--initial-branch=main")

    def git(self, *arguments):
        author = "-c", "user.name=test", "-c", "user.email=test@example.org"
        subprocess.run(["git", *author, *arguments], cwd=self.path, check=True, capture_output=True)

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--no-gpg-sign", "--message=Edit")
