import { useLayoutEffect, useState } from "preact/hooks";
import { get, isExport } from "./source.ts";

/** With both, the data is the last that came before the error. With neither, it is loading. */
export interface Loaded<Data> {
  data?: Data;
  error?: string;
}

interface Options<Data> {
  /** A change of it loads the data again, and the old stays meanwhile. */
  revision?: unknown;
  follow?: {
    pauseMs(data: Data): number;
    nextUrl?(data: Data): string;
    merge?(earlier: Data, later: Data): Data;
  };
}

const RETRY_MS = 2000;

export function useData<Data>(url: string, { revision, follow }: Options<Data> = {}): Loaded<Data> {
  const [state, setState] = useState<Loaded<Data> & { url?: string }>({});
  useLayoutEffect(() => {
    const stop = new AbortController();
    let timer: ReturnType<typeof setTimeout> | undefined;
    const load = async (earlier?: Data): Promise<void> => {
      const again = (data: Data | undefined, ms: number): void => {
        if (follow && !isExport) timer = setTimeout(load, ms, data);
      };
      if (earlier && document.hidden) return again(earlier, RETRY_MS);
      try {
        const later = await get<Data>((earlier && follow?.nextUrl?.(earlier)) || url, stop.signal);
        if (stop.signal.aborted) return;
        const data = earlier && follow?.merge ? follow.merge(earlier, later) : later;
        setState({ url, data });
        again(data, follow?.pauseMs(data) ?? 0);
      } catch (error) {
        if (stop.signal.aborted) return;
        setState({ url, data: earlier, error: (error as Error).message });
        again(earlier, RETRY_MS);
      }
    };
    void load();
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [url, revision]);
  return state.url === url ? state : {};
}
