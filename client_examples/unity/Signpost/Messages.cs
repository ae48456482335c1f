// The parts of Signpost's messages that this client uses. They are plain public fields with the
// names that the JSON has, since Unity's JsonUtility reads nothing else. Ids and enums are strings
// in that JSON, and so they are here.
using System;

namespace Signpost
{
    [Serializable]
    public sealed class SteerRequest
    {
        public string map;
        public string profile;
        public double[] positions;
        public double[] goalPositions;
        public string[] lastNextIds;
        public double arriveRadius;
        public bool smooth;
    }

    [Serializable]
    public sealed class SteerResponse
    {
        public string[] outcomes;
        public double[] points;
        public string[] nextIds;
        public Link[] links;
    }

    // A door, a lift, a jump or another marked edge that an agent is on.
    [Serializable]
    public sealed class Link
    {
        public int item;
        public string name;
        public string[] tags;
        // The agent does not walk to its target, but jumps or is teleported there.
        public bool leap;
    }

    [Serializable]
    public sealed class Failure
    {
        public string code;
        public string message;
    }
}
