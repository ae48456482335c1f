namespace Signpost
{
    // One body that a Crowd steers. Points are in the map's own axes and units.
    public sealed class Agent
    {
        // Steer takes an id that the map lacks to mean that an agent has no last answer.
        internal const string NoNode = "9223372036854775807";

        // The game sets this before each tick.
        public (double X, double Y, double Z) Position { get; set; }

        // It may change at every tick. Outcome and Target follow a tick or two later.
        public (double X, double Y, double Z) Goal { get; set; }

        // Such as "OUTCOME_FOUND", "OUTCOME_ARRIVED" or "OUTCOME_UNREACHABLE". It is null until the
        // first answer has come.
        public string Outcome { get; internal set; }

        public bool IsWalking => Outcome == "OUTCOME_FOUND";

        // While IsWalking, the point to walk straight to. Stop there, since the next answer may be late.
        public (double X, double Y, double Z) Target { get; internal set; }

        // Null unless the agent is on a marked edge.
        public Link Link { get; internal set; }

        internal string NextId { get; set; } = NoNode;
    }
}
