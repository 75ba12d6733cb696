# Model-written. Each answer is independent; the restatements are of `prompt`, as students type it.
prompt: Some towns have closed their main streets to private cars on weekends so that people can walk, cycle and shop in safety. Should your town follow this example? Support your position with reasons and details.
restatements:
  - some towns have closed there main streets to privat cars on weekends so that poeple can walk, cycle and shop in safty. Should your town folow this example? Support your position with reasons and details
  - Some town closed their main street to private cars on the weekend so people can walk, cycle and shop safely. Should our town follow this example?
  - The topic is that many towns have closed the main streets to cars on weekends, so that people can walk and shop in safety.
  - Some towns have shut their main streets to private cars at weekends so that families can walk, cycle and shop in safety. Should my town follow this exemple? I will support my position with reasons and details.
  - So that people can walk, cycle and shop in safety, some towns have closed their main streets to private cars.
answers:
  - My uncle sells furniture near the square, and nobody carries a sofa home on a bicycle. Saturday is the day that pays his rent. I would ask the owners first, before the council puts up a single barrier.
  - I have asthma, and the fumes at the crossing by the library make me cough for an hour. Two days of clean air every week would be a gift to me and to every baby in a pushchair.
  - Traffic does not vanish when a road is blocked. It moves to narrow lanes like ours, where children play football between the parked vans. We would only be handing the danger to somebody else.
  - Last summer the centre was fenced off for a music festival, and I had never seen it so alive. Strangers shared tables and old couples danced. I would love to have that feeling more than once a year.
  - My grandmother cannot manage more than a hundred steps with her frame. Unless a free shuttle runs from the car park, she will lose her weekly trip to the market, which is her only outing.
  - I learned to ride at fourteen because there was nowhere flat and quiet to practise. An empty avenue would let younger kids start much earlier, and they would get exercise without paying for a gym.
  - The last bus from our village leaves at noon on Saturday, and there is none on Sunday. Families out here drive because they must. Fix the timetable, and then I may change my mind.
  - Nobody really knows how it would turn out, so I suggest a trial of three months. Volunteers could count visitors and ask the cafes about their takings. Then residents could vote on facts instead of fears.
  - We live above the bakery, and motorbikes wake us at six even on holidays. The windows rattle whenever a lorry passes. Peace and quiet is reason enough for me to say yes.
  - The fire station stands at the far end of the high street. If stalls and crowds fill the road, an engine could lose several minutes going around. No pleasant afternoon is worth that risk.
  - Tourists come for our old stone houses, but all their photographs are full of bumpers and mirrors. Showing the buildings properly would bring more guests to the hotels and more summer jobs for teenagers.
  - Signs, gates and police overtime all cost money, while the swimming pool has been shut for two years for lack of repairs. I think our taxes should go to what is already broken.
