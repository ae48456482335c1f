using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;

namespace Signpost
{
    // Steers many agents with one call at a time, and never makes the game wait for it. Use it from
    // one thread; agents change only inside Tick().
    public sealed class Crowd
    {
        readonly SignpostClient client;
        readonly string map;
        Task<SteerResponse> call;
        // Whom the call is about, since agents may come and go meanwhile.
        Agent[] asked;

        public Crowd(SignpostClient client, string map)
        {
            this.client = client;
            this.map = map;
        }

        public List<Agent> Agents { get; } = new List<Agent>();

        public string Profile { get; set; } = "";

        // The most that an agent strays from a point that it walks to, in the map's units.
        public double ArriveRadius { get; set; } = 0.1;

        // Gives the agents the last call's answer if it has come, and then starts the next call. If
        // that call failed, this throws its SignpostException; the agents keep their targets, and
        // the next tick tries again.
        public void Tick()
        {
            if (call != null)
            {
                if (!call.IsCompleted) return;
                Task<SteerResponse> ended = call;
                call = null;
                Apply(ended.GetAwaiter().GetResult());
            }
            if (Agents.Count > 0) Ask();
        }

        void Ask()
        {
            asked = Agents.ToArray();
            call = client.CallAsync<SteerResponse>("PathService/Steer", new SteerRequest
            {
                map = map,
                profile = Profile,
                positions = Agents.SelectMany(agent => Packed(agent.Position)).ToArray(),
                goalPositions = Agents.SelectMany(agent => Packed(agent.Goal)).ToArray(),
                lastNextIds = Agents.Select(agent => agent.NextId).ToArray(),
                arriveRadius = ArriveRadius,
                smooth = true,
            });
        }

        void Apply(SteerResponse reply)
        {
            Dictionary<int, Link> links = reply.links.ToDictionary(link => link.item);
            for (int i = 0; i < asked.Length; i++)
            {
                Agent agent = asked[i];
                agent.Outcome = reply.outcomes[i];
                agent.Target = (reply.points[3 * i], reply.points[3 * i + 1], reply.points[3 * i + 2]);
                agent.NextId = agent.IsWalking ? reply.nextIds[i] : Agent.NoNode;
                agent.Link = links.TryGetValue(i, out Link link) ? link : null;
            }
        }

        static double[] Packed((double X, double Y, double Z) point) => new[] { point.X, point.Y, point.Z };
    }
}
