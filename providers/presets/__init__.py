"""Built-in kinds of provider that are defined by a declaration. None is in use until an operator adds it."""

from providers.presets.arxiv import Arxiv
from providers.presets.jina import Jina
from providers.presets.kagi import Kagi
from providers.presets.linkup import Linkup
from providers.presets.mediawiki import MediaWiki
from providers.presets.meilisearch import Meilisearch
from providers.presets.ollama import Ollama
from providers.presets.openalex import OpenAlex
from providers.presets.opensearch import OpenSearch
from providers.presets.parallel import Parallel
from providers.presets.qianfan import Qianfan
from providers.presets.searchapi import SearchApi
from providers.presets.serpapi import SerpApi
from providers.presets.you import You
from providers.presets.zhipu import Zhipu

PRESETS = (
    OpenSearch,
    Meilisearch,
    MediaWiki,
    SerpApi,
    SearchApi,
    Linkup,
    You,
    Parallel,
    Jina,
    Kagi,
    Ollama,
    Zhipu,
    Qianfan,
    OpenAlex,
    Arxiv,
)
