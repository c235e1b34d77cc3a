"""A simulated Bocha."""

from bowen.demo.simulators.messages import SeenCall, SimReply, json_reply
from bowen.demo.simulators.pages import SimPage, SimQuery
from bowen.demo.simulators.simulator import Fault, Simulator, require, require_choice, require_pattern


class BochaSimulator(Simulator):
    kind = "bocha"
    search_paths = ("/v1/web-search",)
    usage_path = "/v1/fund/remaining"
    key_prefix = "sk-"
    faults = {"spent": (403, "The account does not have enough money.")}

    def read(self, call: SeenCall) -> SimQuery:
        body = call.json
        require_choice(body, "count", range(1, 51))
        require_pattern(body, "freshness", r"noLimit|one(Day|Week|Month|Year)|[\d-]{10}(\.\.[\d-]{10})?")
        include, exclude = (_domains(body.get(name)) for name in ("include", "exclude"))
        require(max(len(include), len(exclude)) <= 100, "Give up to 100 domains.")
        asked = SimQuery(call.query, int(body.get("count", 10)), include, exclude)
        return asked.between(body.get("freshness"), body.get("freshness"))

    def render(self, pages: list[SimPage], asked: SimQuery, call: SeenCall) -> SimReply:
        rows = [
            {
                "name": page.title,
                "url": page.url,
                "snippet": page.snippet[:100],
                "summary": page.snippet if call.json.get("summary") else None,
                "datePublished": f"{page.date}T08:00:00+08:00",
            }
            for page in pages
        ]
        data = {"_type": "SearchResponse", "webPages": {"value": rows} if rows else None}
        return json_reply({"code": 200, "log_id": "simulated", "msg": None, "data": data})

    def render_error(self, fault: Fault, status: int, message: str, wait: float | None) -> SimReply:
        return json_reply({"code": str(status), "message": message, "log_id": "simulated"}, status)

    def render_usage(self, used: float, remaining: float | None) -> SimReply:
        # Always 0: Bocha's balance excludes prepaid packages, and the simulated credits represent such a package.
        return json_reply({"success": True, "code": "200", "data": {"remaining": 0}})


def _domains(listed: str | None) -> list[str]:
    return listed.split(",") if listed else []
