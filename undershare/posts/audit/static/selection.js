// From the filters to the list and every count, in one pass, so that they cannot disagree.

const NO_FILTERS = { search: "", mark: "", category: "", aspect: "", audience: "", period: "", confident: false };

const countsByCategory = () => about.categories.map(() => 0);

/** An aspect's name stands for itself, and "group:NAME" for all aspects of that group. */
function aspectsNamed(choice) {
  return new Set([...about.aspects.keys()].filter((i) => [about.aspects[i], `group:${about.groups[i]}`].includes(choice)));
}

/** Each chart follows every filter but its own, so a bar counts the posts that choosing it lists. */
function select(view) {
  const search = new Search(view.search);
  const aspects = aspectsNamed(view.aspect);
  const [from, to] = view.period.split(",").map(Number);
  const isShown = (finding) => finding.confident || !view.confident;
  const selection = {
    search, aspects, from, to, isShown,
    posts: [],
    undated: 0,
    byCategory: countsByCategory(),
    byAspect: about.aspects.map(() => 0),
    byBar: bars.map(countsByCategory),
  };
  for (const post of inOrder(view.order)) {
    if (view.confident && post.category === "possible") continue;
    if (view.audience && post.audience !== view.audience) continue;
    if (view.mark && marks.of(post) !== view.mark) continue;
    if (view.search && !search.finds(post)) continue;
    const inCategory = !view.category || post.category === view.category;
    const hasAspect = !view.aspect || post.findings.some((x) => aspects.has(x.aspect) && isShown(x));
    const inPeriod = !view.period || (post.month >= from && post.month <= to);

    if (hasAspect && inPeriod) selection.byCategory[post.rank]++;
    if (inCategory && inPeriod) {
      for (const finding of post.findings) if (isShown(finding)) selection.byAspect[finding.aspect]++;
    }
    if (inCategory && hasAspect && post.time) {
      selection.byBar[Math.floor((post.month - bars[0].start) / barLength)][post.rank]++;
    }
    if (inCategory && hasAspect && inPeriod) {
      selection.posts.push(post);
      if (!post.time) selection.undated++;
    }
  }
  return selection;
}
