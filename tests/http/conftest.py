from tests.http.stub import dead_url, stub  # noqa: F401
