"""The OpenAPI document is valid, and true to what the server takes and gives."""
import base64
import json
import pathlib
import unittest

import jsonschema
import requests

from client import METHODS, OpsTest
from harness import Server

# The OpenAPI Initiative's own schema of a document, from Debian's openapi-specification.
OFFICIAL_SCHEMA = pathlib.Path("/usr/share/openapi-specification/schemas/v3.0/schema.json")
UNARY = {name: method for name, method in METHODS.items() if method.kind == "unary_unary"}
# Node 3 gets closed and node 4 has no edge, so that whatever can be infinite is.
GRAPH = {"nodes": [{"id": id, "position": [id, id % 2, 0]} for id in range(1, 5)],
         "edges": [{"source": 1, "target": 2}, {"source": 1, "target": 3}]}
GRID = "...#.\n...#.\n"


def sample_calls(map):
    """A request for each unary call. Some goals are closed, and some cut off."""
    ids, point = ["1", "2", "3" if map == "g" else "0", "4"], [1, 1, 0]
    places = start, near, closed, far = [{"id": id} for id in ids]
    route = {"includePositions": True, "includeNames": True, "includeEdges": True}
    stops = [{"place": place} for place in places]
    yield "ForkMap", {"fork": "copy-" + map, "ttl": "90.5s"}
    yield "EditMap", {"edits": [{"node": closed, "closed": True, "ttl": "600s"}]}
    for goal in [near, closed, far]:
        yield "NextHop", {"start": start, "goal": goal}
        yield "FullPath", {"start": start, "goal": goal, "allowPartial": True, **route}
        yield "Search", {"start": start, "goal": goal, "maxTraceEntries": 99, **route}
        yield "Flee", {"start": start, "threats": [goal], "maxCost": 9}
    yield "BatchNextHop", {"starts": ids[:1] * 4, "goals": ids}
    yield "BatchFullPath", {"starts": [start] * 4, "goals": places, **route}
    for name in ["ClosestNode", "ClosestEdge"]:
        yield name, {"position": {"x": 3, "y": 1}, "count": 9, "includeClosed": True}
    yield "GetNode", {"node": start}
    yield "Steer", {"positions": point * 4, "goals": ids}
    yield "PlanMoves", {"nodes": ids, "goals": ids[::-1]}
    yield "Raycast", {"starts": point, "ends": [4, 0, 0]}
    yield "RandomPlaces", {"start": start, "count": 2, "seed": str(2 ** 64 - 1)}
    yield "NearestGoal", {"start": start, "goals": places, "count": 4}
    yield "Reachable", {"start": start, "maxCost": "Infinity"}
    yield "CostMatrix", {"starts": places, "goals": places}
    yield "PlanTour", {"start": start, "stops": stops, "allowPartial": True, "speed": 2, **route}
    yield "PlanTour", {"start": start, "stops": stops}
    yield "PlanWave", {"start": start, "orders": [{"stops": [stop]} for stop in stops],
                       "maxOrders": 2}
    yield "GetDrawing", {"includeNodes": True}
    yield "GetMap", {}
    yield "ListEdits", {}
    yield "AmendMap", {"addEdges": [{"source": "2", "target": "4", "cost": 1}]}
    yield "DeleteMap", {}


class OpenApi(OpsTest):
    def setUp(self):
        self.server = self.own(Server())
        self.document = json.loads(self.server.fetch("/openapi.json")[1])
        self.schemas = self.document["components"]["schemas"]

    def validate(self, value, part):
        """Unlike the document, this allows no field that a schema does not list."""
        schemas = {name: {**schema, "additionalProperties": False}
                   for name, schema in self.schemas.items()}
        schema = part["content"]["application/json"]["schema"]
        jsonschema.Draft4Validator({"allOf": [schema], "components": {"schemas": schemas}}
                                   ).validate(value)

    def call(self, name, request):
        operation = self.document["paths"][UNARY[name].path]["post"]
        self.validate(request, operation["requestBody"])
        status, text = self.server.fetch(UNARY[name].path, json.dumps(request).encode(),
                                         {"Content-Type": "application/json"})
        error = self.document["components"]["responses"]["Error"]
        self.validate(json.loads(text), operation["responses"].get(str(status), error))
        return status

    def test_the_official_schema_accepts_it(self):
        jsonschema.validate(self.document, json.loads(OFFICIAL_SCHEMA.read_text()))

    def test_it_needs_no_token_and_allowed_pages_may_read_it(self):
        server = self.own(Server("--query-token-file", self.server.write("token", "q" * 16),
                                 "--allow-origin", "https://docs.example"))
        session = self.own(requests.Session())
        session.trust_env = False
        for origin, allowed in [("https://docs.example", True), ("https://other.example", False)]:
            reply = session.get(f"http://{server.http}/openapi.json", headers={"Origin": origin})
            self.assertEqual(reply.json(), self.document)
            self.assertEqual("Access-Control-Allow-Origin" in reply.headers, allowed)

    def test_it_has_each_unary_call_and_the_protos_comments(self):
        self.assertEqual(set(self.document["paths"]),
                         {"/maps/{name}", *(method.path for method in UNARY.values())})
        edit = self.document["paths"][UNARY["EditMap"].path]["post"]
        self.assertRegex(edit["description"], "(?s)^Closes, reopens.*admin token")
        self.assertIn("The id of each agent's goal",
                      self.schemas["SteerRequest"]["properties"]["goals"]["description"])

    def test_real_requests_and_replies_fit_it(self):
        upload = self.document["paths"]["/maps/{name}"]["post"]
        calls = [("ListMaps", {}), ("ReadPickList", {
            "file": base64.b64encode(b"Platz\nA-1\n").decode(),
            "tableRules": {"columns": {"bin": "Platz"}, "decimal": "DECIMAL_COMMA"}})]
        for map, content in [("g", json.dumps(GRAPH)), ("grid", GRID)]:
            reply = self.server.fetch("/maps/" + map, content.encode())[1]
            self.validate(json.loads(reply), upload["responses"]["200"])
            calls += [(name, {"map": map, **request}) for name, request in sample_calls(map)]
        answered = set()
        for name, request in calls:
            with self.subTest(name, request=request):
                if self.call(name, request) == 200:
                    answered.add(name)
        self.assertEqual(answered, set(UNARY), "each call needs a sample that succeeds")
        self.assertEqual(self.call("GetMap", {"map": "none"}), 404)

    def test_it_forbids_what_the_server_refuses(self):
        for request in [{"start": {"id": "1", "name": "a"}}, {"start": {"id": "one"}},
                        {"timeLimit": "PT1S"}]:
            with self.assertRaises(jsonschema.ValidationError):
                self.call("PlanTour", request)
            status, _ = self.server.fetch(UNARY["PlanTour"].path, json.dumps(request).encode(),
                                          {"Content-Type": "application/json"})
            self.assertEqual(status, 400)


if __name__ == "__main__":
    unittest.main()
