import type { ReactNode } from 'react';
import { Link, useParams } from 'react-router';
import { path } from '../api/request';
import { useOpenToolkit } from '../toolkits/toolkit-frame';
import { Heading } from '../ui/layout';
import { PlanReview } from './plan-review';

export function RollbackView(): ReactNode {
  const { at } = useOpenToolkit();
  const { number = '' } = useParams();
  return (
    <>
      <Heading
        level={2}
        title={`Roll back to revision ${number}`}
        parent={{ label: 'Revisions', to: `${at}/revisions` }}
        about="This makes a new revision with that one's content. What is disabled stays disabled."
      />
      <PlanReview key={number} at={`${at}/rollback`} body={{ revision: Number(number) || number }} verb="Roll back">
        <Link className="button" to={at + path`/revisions/${number}`}>
          Cancel
        </Link>
      </PlanReview>
    </>
  );
}
