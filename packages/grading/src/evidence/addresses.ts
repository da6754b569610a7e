const ADDRESS = /https?:\/\/[^\s"<>`]+/gi;
const MAX_FORMS = 5;

/** Each web address in a text, with and without the marks that a sentence or a Markdown link may have put after it. */
export function addressesIn(text: string): string[][] {
  return (text.replaceAll("](", "] (").match(ADDRESS) ?? []).map((found) => {
    const forms = [found];
    for (let form = found; /[)\].,;:!?'*_]$/.test(form) && forms.length < MAX_FORMS; forms.push(form))
      form = form.slice(0, -1);
    return forms.map(canonicalAddress);
  });
}

export function canonicalAddress(url: string): string {
  return URL.canParse(url) ? new URL(url).href : url;
}
