import { LoaderCircle, TriangleAlert } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import type { Loaded } from "../data/use-data.ts";

export function Empty({ title, children }: { title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

export function Problem({ children }: { children: ComponentChildren }): VNode {
  return (
    <div class="problem" role="alert">
      <TriangleAlert />
      <p>{children}</p>
    </div>
  );
}

/** For all that a page shows. If none of it comes, the reader needs a way on. */
export function AwaitPage<Data>(props: Parameters<typeof Await<Data>>[0]): VNode {
  const { data, error } = props.loaded;
  return (
    <>
      <Await {...props} />
      {data === undefined && error !== undefined && <DeadEnd title="This page cannot be shown" />}
    </>
  );
}

export function DeadEnd({ title }: { title: string }): VNode {
  return (
    <Empty title={title}>
      <a href="#/">See the runs</a>
    </Empty>
  );
}

/** Shows data once it has come, and keeps showing it under a later error. */
export function Await<Data>({
  loaded: { data, error },
  children,
}: {
  loaded: Loaded<Data>;
  children(data: Data): ComponentChildren;
}): VNode {
  return (
    <>
      {error !== undefined && <Problem>{error}</Problem>}
      {data !== undefined && children(data)}
      {data === undefined && error === undefined && (
        <div class="empty loading" role="status">
          <LoaderCircle class="spin" /> Loading…
        </div>
      )}
    </>
  );
}
