import pytest

from support.ssh import HostedCampaign


@pytest.fixture(scope="module")
def hosted(tmp_path_factory):
    with HostedCampaign(tmp_path_factory.mktemp("hosted")) as hosted:
        yield hosted
        assert "Traceback" not in hosted.stderr_text
